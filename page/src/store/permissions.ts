/** What the person at this page may do. The channel enforces it; this only decides what the page offers. */

import type { ReadonlySignal } from "@preact/signals";
import { ACCESS_LEVELS, type Access, type ActorId, NEEDS } from "../wire";
import type { RecordStore } from "./records";

/** The person at this page, on one plan. */
type Person = { me: ActorId | null; access: ReadonlySignal<Access>; records: RecordStore };

const reaches = (access: Access, needed: Access): boolean =>
  ACCESS_LEVELS.indexOf(access) >= ACCESS_LEVELS.indexOf(needed);

export const may = ({ access }: Person, needed: Access): boolean => reaches(access.value, needed);

/** The channel's count of what waits is shown only to those who can settle it. */
export const waitingFor = (access: Access, count: number): number =>
  reaches(access, NEEDS.decide) ? count : 0;

export const mayShare = (person: Person): boolean =>
  person.records.access.value !== null && may(person, "owner");

export function servesMe(person: Person, agent: ActorId): boolean {
  const serves = person.records.agents.value.get(agent)?.serves;
  return !serves || serves.some((actor) => actor === person.me);
}

/** A request goes to the primary. Without one, it waits for an agent that serves its sender. */
export function mayAsk(person: Person): boolean {
  const primary = person.records.primary.value;
  return may(person, NEEDS.ask) && (!primary || servesMe(person, primary.actor));
}

/**
 * The name of an agent's owner, unless that is this person. Such an agent's `command` was written by
 * someone else's seat, and must never be offered for running here.
 */
export function otherOwner(person: Person, agent: ActorId): string | null {
  const service = person.records.actors.value.get(agent)?.service;
  return service && service.owner !== person.me ? service.owner_name : null;
}

/** Only its owner may choose for a synced file, or be offered a command that names it. */
export function ownsFile({ me, records }: Person): boolean {
  const file = records.plan.value?.file;
  return Boolean(file) && (records.access.value === null || file?.owner === me);
}

const shellWord = (word: string): string =>
  /^[\p{L}\p{N}_./-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** The shell line with which an agent joins a plan that is synced with this person's file. */
export function joinByFile(person: Person): string | null {
  const name = ownsFile(person) && person.records.plan.value?.file?.name;
  return name ? commandLine(person, `start --file ${shellWord(name)} --sync --agent NAME`) : null;
}

/** A shell line that reaches this page's channel. */
export function commandLine({ records }: Person, words: string): string {
  return `planseat ${words}${records.access.value ? ` --server ${location.origin}` : ""}`;
}
