import { Shell } from "./room/Shell";
import { token } from "./session/api";
import { linkAttempt } from "./session/login";
import { LoginScreen } from "./session/LoginScreen";
import { useSignal } from "./session/signal";

export function App() {
  const current = useSignal(token);
  const attempt = useSignal(linkAttempt);
  if (attempt.pending) return null;
  return current ? <Shell key={current} /> : <LoginScreen problem={attempt.problem} />;
}
