interface Props<Value> {
  label: string;
  /** A signal, which the choice is written to. */
  value: { value: Value };
  options: [value: Value, title: string][];
}

export function Select<Value extends string | number>({ label, value, options }: Props<Value>) {
  function choose({ currentTarget }: { currentTarget: HTMLSelectElement }) {
    value.value = options[currentTarget.selectedIndex]?.[0] as Value;
  }
  return (
    <select aria-label={label} onChange={choose}>
      {options.map(([option, title]) => (
        <option key={option} selected={option === value.value}>
          {title}
        </option>
      ))}
    </select>
  );
}
