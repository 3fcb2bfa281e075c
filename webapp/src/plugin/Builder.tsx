import CouncilBuilder from "../council/CouncilBuilder";
import { namesIn } from "../markdown/mentions";
import { councilClient } from "./clients";
import { showCouncil } from "./councils";
import { closeDialog } from "./dialog";

interface Props {
  channel: string;
  draft: string;
  onOpened: () => void;
}

/** The draft becomes the question, and the seats that it mentions are chosen. */
export default function Builder({ channel, draft, onOpened }: Props) {
  return (
    <CouncilBuilder
      client={councilClient}
      room={channel}
      question={draft}
      seats={namesIn(draft)}
      onOpened={(council) => {
        window.ReactDOM.flushSync(onOpened); // a thread's composer saves its draft as it leaves
        showCouncil(council);
      }}
      onClose={closeDialog}
    />
  );
}
