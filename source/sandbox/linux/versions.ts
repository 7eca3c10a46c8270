/** The version of Landlock that brought each kind of rule. */
export const SINCE = { moves: 2, truncation: 3, ports: 4, signals: 6, sockets: 9 };
