/** The most that the official provider accepts in one message. */
export const MAX_MESSAGE_BYTES: number = 256 * 1024 * 1024;

/** Levels of lists, maps and objects in one value. */
export const MAX_NESTING: number = 64;
