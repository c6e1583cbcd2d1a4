/** Choices that this browser keeps for every plan. */

import { remembered } from "./storage";

export const sourceView = remembered("source-view", false);
export const ghostWanted = remembered("ghost-text", true);
export const theme = remembered<"system" | "light" | "dark">("theme", "system");
