/** What drawn markdown needs from around it. A plan's page fills this in, and so does an exported file. */

import type { LayOut } from "./diagram";
import type { ImageSource } from "./image";

/** A stretch of code, and the classes that colour it. */
export type Token = { text: string; classes: string };

export interface Embeds {
  image?: ImageSource;
  layOut?: LayOut;
  /** Null for a language that is not known. */
  colour?(code: string, language: string): Promise<Token[] | null>;
  /** Goes to a `#heading` that is not in the markdown itself. */
  follow?(anchor: string): void;
}

export const embeds: Embeds = {};
