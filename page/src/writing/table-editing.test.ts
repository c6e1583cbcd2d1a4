import { expect, test } from "vitest";
import { Writer } from "../../testing/writer";

const HEAD = "| a | b |\n|---|---|\n";

test.each<[string, string[], string]>([
  [`${HEAD}| ‸c | d |`, ["Tab"], `${HEAD}| c | d‸ |`],
  ["| a | b‸ |\n|---|---|\n| c | d |", ["Tab"], `${HEAD}| c‸ | d |`],
  [`${HEAD}| c | d‸ |`, ["Tab"], `${HEAD}| c | d |\n| ‸ |  |`],
  [`${HEAD}| c‸ | d |`, ["Shift-Tab"], "| a | b‸ |\n|---|---|\n| c | d |"],
  ["> | a‸ | b |\n> |---|---|", ["Enter"], "> | a | b |\n> |---|---|\n> | ‸ |  |"],
  [`${HEAD}| ‸ |  |`, ["Enter"], `${HEAD}\n‸`],
  [`${HEAD}| c | d |‸\n| e | f |`, ["Enter"], `${HEAD}| c | d |\n| ‸ |  |\n| e | f |`],
  ["‸", ["type:| a | b |", "Enter", "type:|---|---|", "Enter", "type:| c | d |"], `${HEAD}| c | d |‸`],
  [`${HEAD}| c | ‸d |`, ["Backspace"], `${HEAD}| c | ‸d |`],
  [`${HEAD}| c | d‸ |`, ["Mod-Backspace", "Mod-Backspace"], `${HEAD}| c | ‸ |`],
  [`${HEAD}| c‸ | d |`, ["Delete", "Mod-Delete"], `${HEAD}| c‸ | d |`],
  [`${HEAD}| c‸ | d |`, ["type:|e"], `${HEAD}| c\\|e‸ | d |`],
  [`${HEAD}| c‸ | d |`, ["type:|", "Backspace"], `${HEAD}| c‸ | d |`],
  [`${HEAD}| c‸ | d |`, ["paste:1|2\n3\n"], `${HEAD}| c1\\|2<br>3‸ | d |`],
  [`${HEAD}| c‸ | d |`, ["Shift-Enter"], `${HEAD}| c<br>‸ | d |`],
  [`${HEAD}| «c→x‸» | d |`, ["type:|"], `${HEAD}| «c→x\\|‸» | d |`],
  [`${HEAD}| c⟦c | d⟧d |`, ["type:X"], `${HEAD}| cX‸ | d |`],
  [`${HEAD}⟦| c | d |\n⟧| e | f |`, ["type:X"], `${HEAD}| X‸ |  |\n| e | f |`],
  [`${HEAD}⟦| c | d |⟧\n| e | f |`, ["Backspace"], "| a | b |\n|---|---|‸\n| e | f |"],
  [`x⟦y\n\n${HEAD}| c⟧c | d |`, ["Backspace"], "x‸\n\n|  |  |\n|---|---|\n| c | d |"],
  [`${HEAD}| c | d |\n| e‸ | f |`, ["removeRow"], `${HEAD}| c | d‸ |`],
  [`${HEAD}| c | d‸ |`, ["Enter", "Backspace"], `${HEAD}| c | d‸ |`],
  [`${HEAD}| c | d |\n\n‸text`, ["Backspace"], `${HEAD}| c | d |\n‸\ntext`],
  [`${HEAD}| c | dd |\n\n‸text`, ["Backspace", "Backspace", "Backspace"], `${HEAD}| c | d‸ |\n\ntext`],
  [`${HEAD}\n‸text`, ["Backspace", "Backspace"], "| a | b‸ |\n|---|---|\n\ntext"],
  [`text\n‸\n${HEAD}`, ["Delete", "Delete"], "text\n\n| ‸ | b |\n|---|---|\n"],
  [`${HEAD}‸`, ["type:one", "Tab", "type:two"], `${HEAD}| one | two‸ |`],
  [`${HEAD}‸`, ["type:| one ", "Tab", "type:two"], `${HEAD}| one | two‸ |`],
])("%j with %j gives %j", (before, steps, after) => {
  expect(String(Writer.of(before).does(...steps))).toBe(after);
});
