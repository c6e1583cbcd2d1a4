/** The commands and keys for the code. */

import type { Command } from "../../plan/command";
import { openTo } from "../../plan/command";
import { showPanel } from "../../store/layout";
import { NEEDS } from "../../wire";
import type { Code } from "./code";
import { askToFixAll, mayAskForFix, peekAtCaret, stepToWrong } from "./fixes";
import { followAtCaret } from "./pointer";
import { referenceAt } from "./references";

/** False if the caret is at neither a reference nor a relative link. */
export function openAtCaret(code: Code): boolean {
  const { view } = code.plan;
  const placed = referenceAt(view.state, view.state.selection.main.head);
  if (!placed) return code.seat.current.value !== undefined && followAtCaret(code, view, "");
  const target = code.targetAt({ reference: placed.reference, at: placed.from });
  if (target) code.open(target);
  else peekAtCaret(code);
  return true;
}

export function codeCommands(code: Code): Command[] {
  const offered = (): boolean => code.seat.current.value !== undefined;
  const anyWrong = (): boolean => code.wrong.value.length > 0;
  const step = (title: string, key: string, by: -1 | 1): Command => ({
    title,
    group: "Review",
    key,
    when: anyWrong,
    run: () => stepToWrong(code, by),
  });
  return [
    ...openTo(NEEDS.read, [
      {
        title: "Show the code at the caret",
        group: "Review",
        key: "Mod-Alt-p",
        when: offered,
        run: () => peekAtCaret(code),
      },
      step("Next wrong reference", "F8", 1),
      step("Previous wrong reference", "Shift-F8", -1),
    ]),
    {
      title: "Ask the agent to fix the references",
      group: "Agent",
      when: (plan) => anyWrong() && mayAskForFix(plan),
      run: () => askToFixAll(code),
    },
    {
      title: "Show the files that the plan names",
      group: "View",
      when: offered,
      run(): void {
        code.trail.value = [];
        showPanel("Code", "#tab-Code");
      },
    },
  ];
}
