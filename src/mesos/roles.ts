// Roles form a tree by their names: `eng/web` is within `eng`.

export const isWithinRole = (role: string, ancestor: string): boolean => `${role}/`.startsWith(`${ancestor}/`);

/** `a` and `a/b` for `a/b`. */
export const lineage = (role: string): string[] =>
  role.split('/').map((_, index, names) => names.slice(0, index + 1).join('/'));
