import { X } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef } from "react";

import { IconButton } from "./IconButton";
import { Problem } from "./Problem";
import { useTask } from "./useTask";

interface Props {
  title: string;
  className?: string;
  onClose: () => void;
  children: ReactNode;
}

export function Dialog({ title, className = "", onClose, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close(); // which gives the focus back
  }, []);
  return (
    <dialog
      ref={ref}
      className={`hx-dialog ${className}`}
      aria-label={title}
      onClose={({ target }) => {
        if (target === ref.current) onClose(); // React also reports a dialog inside this one
      }}
      onKeyDown={(event) => event.stopPropagation()}
    >
      <h2>{title}</h2>
      {children}
      <IconButton icon={X} label="Close" className="hx-dialog-close" onClick={onClose} />
    </dialog>
  );
}

interface FormProps extends Props {
  verb: string;
  dismissal?: string;
  danger?: boolean;
  disabled?: boolean;
  onSubmit: () => Promise<unknown>;
}

/** A dialog that closes once its action has worked, and otherwise says why not. */
export function FormDialog(props: FormProps) {
  const { verb, dismissal = "Cancel", danger, disabled, onSubmit, children, ...dialog } = props;
  const task = useTask();
  return (
    <Dialog {...dialog}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!task.busy) task.run(() => onSubmit().then(dialog.onClose));
        }}
      >
        {children}
        <Problem text={task.problem} />
        <div className="hx-buttons">
          <button type="button" className="hx-button" onClick={dialog.onClose}>
            {dismissal}
          </button>
          <button
            className="hx-button"
            data-tone={danger ? "danger" : "primary"}
            disabled={disabled}
            aria-busy={task.busy}
          >
            {verb}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
