/** Colours code, and in source view the markdown too. */

import { syntaxTree } from "@codemirror/language";
import type { SyntaxNode } from "@lezer/common";
import { highlightTree } from "@lezer/highlight";
import type { Span } from "../editor/marks";
import { type DecorationBuilder, styled } from "./builder";
import { highlighter } from "./colours";

/** From the block, since from the root the highlighter would step through every block before it. */
export function highlightBlock(builder: DecorationBuilder, block: SyntaxNode, frame: Span): void {
  const { from: start } = block;
  const style = (from: number, to: number, classes: string): void =>
    builder.mark({ from: start + from, to: start + to }, styled(classes));
  highlightTree(
    block.toTree(),
    highlighter,
    style,
    Math.max(0, frame.from - start),
    Math.min(block.to, frame.to) - start,
  );
}

export function drawSource(builder: DecorationBuilder, frame: Span): void {
  syntaxTree(builder.state).iterate({
    ...frame,
    enter(node): boolean {
      if (node.type.is("BlockContext")) return true;
      highlightBlock(builder, node.node, frame);
      return false;
    },
  });
}
