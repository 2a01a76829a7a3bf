import { useId } from "preact/hooks";

interface Props<Value extends string> {
  label: string;
  value: Value;
  /** Each value's title, in order. */
  options: Partial<Record<Value, string>>;
  onChange(value: Value): void;
}

/** One of a few values, as a row of joined buttons. */
export function Choice<Value extends string>({ label, value, options, onChange }: Props<Value>) {
  const name = useId();
  return (
    <fieldset class="choice" aria-label={label}>
      {(Object.keys(options) as Value[]).map((option) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {options[option]}
        </label>
      ))}
    </fieldset>
  );
}
