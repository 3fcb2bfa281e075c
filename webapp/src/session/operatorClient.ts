import type { OperatorClient, Picture } from "../operator/client";
import { openSocket, path, request } from "./api";

export const operatorClient: OperatorClient = {
  perform: (action, args) => request("POST", path`actions/${action}`, args),

  openTerminal(target, onPicture, onEnd) {
    const socket = openSocket<Picture | { error: string }>("terminal", target, {
      onMessage(message) {
        if ("lines" in message) {
          onPicture(message);
        } else {
          socket.close();
          onEnd(message.error);
        }
      },
      onClose: () => onEnd("the connection to the terminal was lost"),
    });
    return { press: (keys) => socket.send({ keys }), close: socket.close };
  },
};
