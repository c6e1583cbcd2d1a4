/** Adds the code to a page that is open already. */

import { Compartment, type Extension, Prec, StateEffect } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import { render } from "preact";
import type { Plan } from "../../plan/plan";
import { imageSource } from "../../preview/image";
import { messageView } from "../../ui/Message";
import { COMMANDS, commandKeymap } from "../commands/commands";
import { Card } from "./Card";
import { Caution, Count } from "./Counts";
import { keepChecked } from "./checking";
import { Code } from "./code";
import { codeCommands, openAtCaret } from "./commands";
import { pathCompletion } from "./completion";
import { fetchingAhead } from "./Excerpt";
import { RepositoryImages } from "./images";
import { checkedMessages } from "./messages";
import { type CodeParts, codeParts } from "./parts";
import { Paths } from "./paths";
import { referencePointer } from "./pointer";
import { referenceDrawing, references } from "./references";
import { Tab } from "./Tab";
import "./code.css";

export function start(plan: Plan): void {
  const { view } = plan;
  const code = new Code(plan);
  const paths = new Paths(code.seat);
  const commands = codeCommands(code);
  COMMANDS.push(...commands);

  const images = new Compartment();
  const pictures = new RepositoryImages(code.seat, "", plan.image);
  const newImages = (): Extension => Prec.high(imageSource.of(pictures.source.peek()));
  const extension: Extension = [
    references,
    referenceDrawing,
    referencePointer(code),
    fetchingAhead(code),
    pathCompletion(view, paths),
    Prec.highest(keymap.of([{ key: "Alt-Enter", run: () => openAtCaret(code) }])),
    keymap.of(commandKeymap(plan, commands)),
  ];
  // The editor gets a new state whenever the channel sends the whole text.
  plan.snapshot.subscribe((snapshot) => {
    if (snapshot && !view.state.field(references, false))
      view.dispatch({ effects: StateEffect.appendConfig.of([extension, images.of(newImages())]) });
  });
  pictures.source.subscribe(() => view.dispatch({ effects: images.reconfigure(newImages()) }));
  code.seat.version.subscribe(() => void pictures.check());
  keepChecked(plan, code.seat);

  const parts: CodeParts = {
    tab: <Tab code={code} />,
    count: <Count code={code} />,
    caution: <Caution code={code} />,
    wrong: code.wrong,
    open: (place) => code.open({ ...place }),
    locate: (place) => code.places.locate(place),
    pathOffers: (beforeCaret) => paths.offers(beforeCaret),
  };
  code.seat.current.subscribe((seat) => {
    codeParts.value = seat ? parts : null;
  });
  plan.records.approved.subscribe(async (isApproved) => {
    const work = isApproved && (await import("../work/start").catch(() => null));
    if (work) work.start(code);
  });
  messageView.value = checkedMessages(code);
  render(<Card code={code} />, document.body.appendChild(document.createElement("div")));
}
