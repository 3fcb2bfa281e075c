import logo from "../logo.svg";
import { Command } from "../ui/Command";
import { Problem } from "../ui/Problem";

export function LoginScreen({ problem }: { problem?: string }) {
  return (
    <main className="splash">
      <img src={logo} alt="" width={56} height={56} />
      <h1>Log in to Helix</h1>
      <Problem text={problem} />
      <p>
        You log in with a link, which works once. On the machine where Helix runs, get one with:
      </p>
      <Command text="helix open" />
      <p>If somebody else runs this Helix, ask an operator to invite you.</p>
    </main>
  );
}
