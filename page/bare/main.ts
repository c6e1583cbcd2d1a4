/** CodeMirror with markdown and nothing else: what the page benchmark compares the app with. */

import { defaultKeymap, history } from "@codemirror/commands";
import { markdown, markdownLanguage } from "@codemirror/lang-markdown";
import { defaultHighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView, keymap } from "@codemirror/view";

new EditorView({
  parent: document.body,
  doc: await (await fetch("/plan.md")).text(),
  extensions: [
    history(),
    keymap.of(defaultKeymap),
    markdown({ base: markdownLanguage }),
    syntaxHighlighting(defaultHighlightStyle),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": "Plan" }),
    EditorView.theme({ "&": { width: "690px", height: "95vh", margin: "auto" } }),
  ],
});
