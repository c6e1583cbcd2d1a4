import type { VNode } from "preact";
import type { Step } from "../wire";
import { Icon } from "./Icon";
import { Words } from "./words";

export function Steps({ steps }: { steps: Step[] }): VNode | null {
  if (steps.length === 0) return null;
  return (
    <ul class="steps">
      {steps.map(({ text, done }, index) => (
        <li key={index} class={done ? "done" : "soft"}>
          <Icon name={done ? "check" : "circle"} />
          <span class="unseen">{done ? "Done:" : "To do:"}</span>
          <Words text={text} />
        </li>
      ))}
    </ul>
  );
}
