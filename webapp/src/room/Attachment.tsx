import { Download, FileText, Image } from "lucide-react";
import { useEffect, useState } from "react";

import { Problem } from "../ui/Problem";
import { useTask } from "../ui/useTask";
import { sizeOf } from "../ui/words";
import { chat } from "./chat";
import type { StoredFile } from "./types";
import { useInView } from "./useInView";

/** A blob has this page's origin, so it never gets a type that can hold a script, as SVG can. */
const RASTER = /\.(png|jpe?g|gif|webp|avif)$/i;
const SAVING_MS = 60_000;

export function Attachment({ file }: { file: StoredFile }) {
  const [ref, { seen }] = useInView();
  const task = useTask();
  const format = RASTER.exec(file.name)?.[1]?.toLowerCase().replace("jpg", "jpeg");
  return (
    <div ref={ref} className="attachment">
      {format && seen && <Preview id={file.id} name={file.name} type={`image/${format}`} />}
      <button aria-label={`Download ${file.name}`} onClick={() => task.run(() => save(file))}>
        {format ? <Image /> : <FileText />}
        <bdi className="ellipsis">{file.name}</bdi>
        <small className="hx-muted">{sizeOf(file.size)}</small>
        <Download />
      </button>
      <Problem text={task.problem} />
    </div>
  );
}

function Preview({ id, name, type }: { id: string; name: string; type: string }) {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const made = urlOf(id, type).catch(() => undefined); // downloading it will say why
    void made.then(setUrl);
    return () =>
      void made.then((url) => {
        if (url) URL.revokeObjectURL(url);
      });
  }, [id, type]);
  if (!url) return null;
  return (
    <a href={url} target="_blank" rel="noopener noreferrer">
      <img src={url} alt={name} onError={() => setUrl(undefined)} />
    </a>
  );
}

async function save(file: StoredFile) {
  const href = await urlOf(file.id, "application/octet-stream");
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}

async function urlOf(id: string, type: string): Promise<string> {
  return URL.createObjectURL(new Blob([await chat.download(id)], { type }));
}
