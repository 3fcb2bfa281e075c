import { useState } from "react";

import OperatorPage from "../operator/OperatorPage";
import { Dialog } from "../ui/Dialog";
import { councilClient, operatorClient, orderClient } from "./clients";
import { closeDialog } from "./dialog";
import { showPost, useMattermost } from "./host";

export default function Operator() {
  const [path, setPath] = useState<string[]>([]);
  const members = useMattermost(({ channels }) => channels.myMembers);
  return (
    <Dialog title="Helix" className="hx-operator-dialog" onClose={closeDialog}>
      <OperatorPage
        client={operatorClient}
        councils={councilClient}
        orders={orderClient}
        threads={{
          has: ({ channel }) => channel in members,
          open({ thread }) {
            closeDialog();
            showPost(thread);
          },
        }}
        ownChannels={[]}
        without={["people"]}
        path={path}
        onNavigate={(...to) => setPath(to)}
      />
    </Dialog>
  );
}
