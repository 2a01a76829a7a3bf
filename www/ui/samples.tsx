/** One of the photos in `public/samples/`. */
export async function sample(name: string): Promise<File> {
  const response = await fetch(`samples/${name}`);
  if (!response.ok) throw new Error(`the sample ${name} is missing from this site`);
  return new File([await response.blob()], name, { lastModified: 0 });
}

interface Props {
  title: string;
  note: string;
  /** One to three samples, shown side by side. */
  images: string[];
  onClick(): void;
}

export function SampleButton({ title, note, images, onClick }: Props) {
  return (
    <button type="button" class="sample" onClick={onClick}>
      <span class="sample-images">
        {images.map((name) => (
          <img key={name} src={`samples/${name}`} alt="" />
        ))}
      </span>
      <strong>{title}</strong>
      <span class="muted">{note}</span>
    </button>
  );
}
