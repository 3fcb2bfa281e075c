import { Paperclip } from "lucide-react";

interface Props {
  name: string;
  keeps: boolean;
  onChoose: (keeps: boolean) => void;
}

export function FileChoice({ name, keeps, onChoose }: Props) {
  return (
    <div className="hx-attached" role="group" aria-label={name}>
      <Paperclip />
      <bdi>{name}</bdi>
      <span className="hx-either">
        <button type="button" aria-pressed={!keeps} onClick={() => onChoose(false)}>
          This message only
        </button>
        <button type="button" aria-pressed={keeps} onClick={() => onChoose(true)}>
          Add to the library
        </button>
      </span>
    </div>
  );
}
