/** Images from the repository. */

import type { ImageSource } from "../../preview/image";
import type { CodeSeat } from "./seat";

/** For the file `from`, or with an empty one for the plan. `otherwise` gives those that the seat lacks. */
export function repositoryImages(seat: CodeSeat, from: string, otherwise?: ImageSource): ImageSource {
  const load: ImageSource = async (path) => {
    const result = await seat.ask({ what: "image", path, from });
    if (result?.what !== "image") return otherwise?.(path) ?? null;
    const bytes = Uint8Array.from(atob(result.base64), (byte) => byte.charCodeAt(0));
    // An address of any other type could be opened as a page of this origin.
    const isImage = /^image\/(png|jpeg|gif|webp|avif|svg\+xml)$/.test(result.media_type);
    return new Blob([bytes], { type: isImage ? result.media_type : "application/octet-stream" });
  };
  load.file = from;
  return load;
}
