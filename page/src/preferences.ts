/** Choices that this browser keeps for every plan. */

import { storedSignal } from "./storage";

export const sourceView = storedSignal("source-view", false);
export const ghostWanted = storedSignal("ghost-text", true);
export const theme = storedSignal<"system" | "light" | "dark">("theme", "system");
export const outlineShown = storedSignal("outline", true);
export const wideText = storedSignal("wide-text", false);

export const PANEL_WIDTH = { least: 320, usual: 368, most: 960 };
export const panelWidth = storedSignal("panel-width", PANEL_WIDTH.usual);
