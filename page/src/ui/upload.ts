/** Stores pasted images with the open plan. */

import { authorized, planAddress } from "../address";
import { IMAGE_BYTES } from "../wire";
import { notify } from "./Notices";

const WITHIN_MS = 120_000;

async function upload(image: File): Promise<string> {
  if (image.size > IMAGE_BYTES) throw new Error(`it is larger than ${IMAGE_BYTES / 2 ** 20} MB`);
  const { artifact = "", token = "" } = planAddress() ?? {};
  const request = {
    ...authorized(token),
    method: "POST",
    body: image,
    signal: AbortSignal.timeout(WITHIN_MS),
  };
  const response = await fetch(`/api/plans/${artifact}/image`, request).catch(() => null);
  const answer: { path?: string; error?: { message: string } } = await response?.json().catch(() => ({}));
  if (!answer?.path) throw new Error(answer?.error?.message ?? "the channel cannot be reached");
  const name = image.name.replace(/\.\w+$/, "").replace(/[^\p{L}\p{N} .-]+/gu, " ");
  return `![${name.trim()}](${answer.path})`;
}

/** The markdown that shows them. For each that fails, a notice says why. */
export async function uploadImages(images: readonly File[]): Promise<string> {
  const tried = images.map((image) =>
    upload(image).catch(({ message }: Error) => notify(`${image.name} was not added: ${message}.`)),
  );
  return (await Promise.all(tried)).filter(Boolean).join(" ");
}
