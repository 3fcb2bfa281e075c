/** A unified diff. Its signs stay, so that colour is not all that tells the lines apart. */
export function Difference({ diff }: { diff: string }) {
  const lines = diff.replace(/^--- .*\n\+\+\+ .*\n@@.*\n( \n)*/, "").split("\n");
  return (
    <pre className="hx-difference">
      {lines.map((line, index) => {
        if (line.startsWith("@@")) return <hr key={index} />;
        const Line = line.startsWith("+") ? "ins" : line.startsWith("-") ? "del" : "span";
        const [, sign, words] = /^([ +-]?)(.*)/s.exec(line) ?? [];
        return (
          <Line key={index}>
            <span className="hx-sign">{sign}</span>
            {words}
          </Line>
        );
      })}
    </pre>
  );
}
