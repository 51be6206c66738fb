/** A label's or an endpoint's name as Marathon puts it into the name of a variable. */
export const variableName = (name: string): string => name.replaceAll(/\W+/g, '_').toUpperCase();
