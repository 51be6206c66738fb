// Each type here is a union of sentences, one for each way in which today's type breaks a release's. None is `never`.
// `Old` is the release's type. `Open` is the same with room for more names in each list of names, such as error codes:
// what a program passes in is held to `Old`, and what it gets back to `Open`.

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
type Keys<T> = T extends unknown ? keyof T & string : never;
type Member<T, Key> = T extends unknown ? (Key extends keyof T ? T[Key] : never) : never;
type Leaf = string | number | boolean | bigint | null | undefined | void | ArrayBufferView | AbortSignal;

/** What a type is made of, in the form of an object. */
type Parts<T> = T extends Leaf
  ? never
  : T extends (...args: infer Args) => infer Result
    ? { arguments: Args; result: Awaited<Result> }
    : T extends readonly (infer Item)[]
      ? { item: Item }
      : T;

/** Members that are gone, at any depth. Assignability alone would let an optional one go. */
export type Gone<Old, New, At extends string, Depth extends 0[] = []> =
  Same<Old, New> extends true
    ? never
    : 0 extends 1 & New
      ? `${At} is any`
      : Depth['length'] extends 6
        ? never
        : {
            [Key in Keys<Parts<Old>>]: Key extends Keys<Parts<New>>
              ? Gone<Member<Parts<Old>, Key>, Member<Parts<New>, Key>, `${At}.${Key}`, [...Depth, 0]>
              : `${At}.${Key} is gone`;
          }[Keys<Parts<Old>>];

/** Names that are gone from a list of names. */
export type GoneNames<Old, New, At extends string> = Old extends string
  ? Old extends New
    ? never
    : `${At} has no ${Old}`
  : never;

/** A function or a property. The arguments are taken apart, because the compiler is lenient with those of methods. */
export type ValueBreaks<Old, Open, New, At extends string> = [Old, Open] extends [
  (...args: infer Args) => unknown,
  (...args: never) => infer Result,
]
  ? New extends (...args: Args) => unknown
    ? ReturnType<New> extends Result
      ? never
      : `${At} returns something else`
    : `${At} no longer takes its arguments`
  : [New] extends [Open]
    ? never
    : `${At} is something else`;

/** An object that the library makes. `on` and `off` are generic, so the test calls them for each event instead. */
export type MemberBreaks<Old, Open, New, At extends string> = {
  [Key in Keys<Old>]: Key extends 'on' | 'off'
    ? never
    : ValueBreaks<Member<Old, Key>, Member<Open, Key>, Member<New, Key>, `${At}.${Key}`>;
}[Keys<Old>];

export type ConstructorBreaks<Old, New, At extends string> = Old extends new (...args: infer Args) => unknown
  ? New extends new (...args: Args) => unknown
    ? never
    : `new ${At} no longer takes its arguments`
  : never;

/** Compiles only if there is no break, and otherwise names them. */
export type None<Breaks extends never> = Breaks;
