/** Keeps the place that is being read across a reload of the tab. */

import { EditorView } from "@codemirror/view";
import { load, store } from "../storage";
import { TOP_MARGIN } from "./viewport";

/** A position in the text, and how many pixels below the top of the screen it was. */
type Place = { position: number; below: number };

function placeOf(view: EditorView): Place | null {
  const { top } = view.scrollDOM.getBoundingClientRect();
  if (view.scrollDOM.scrollTop === 0) return null;
  // A line that starts above the screen may be a picture, which comes late.
  const lines = view.viewportLineBlocks.filter((line) => view.documentTop + line.bottom > top);
  const line = lines.find((each) => view.documentTop + each.top >= top && each.length > 0) ?? lines[0];
  const box = line && view.coordsAtPos(line.from);
  return line && box ? { position: line.from, below: box.top - top } : null;
}

/** For a view that has just been put on the page. Gives the function that ends it. */
export function keepReadingPosition(view: EditorView): () => void {
  const key = `reading:${location.pathname}`;
  const place = load<Place>(key);
  store(key, null);
  const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  if (place && visit?.type !== "navigate" && place.position <= view.state.doc.length) {
    const yMargin = place.below - TOP_MARGIN;
    view.dispatch({ effects: EditorView.scrollIntoView(place.position, { y: "start", yMargin }) });
  }
  const save = (): void => void store(key, placeOf(view));
  addEventListener("pagehide", save);
  return () => removeEventListener("pagehide", save);
}
