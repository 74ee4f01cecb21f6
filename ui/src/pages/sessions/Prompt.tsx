import { Button, Stack } from "@mui/material";
import { useState, type FormEvent, type KeyboardEvent } from "react";
import { change } from "../../api/client";
import type { ContinueRequest, RunRequest } from "../../api/types.gen";
import { useAction } from "../../api/useAction";
import { Field } from "../../components/Field";
import { Problem } from "../../components/Problem";
import { Toggle } from "../../components/Toggle";

// The transcript carries the output, so the request need not wait for a long command.
const timeoutMs = 300;

/** Runs a command in one's own session, or gives a line of input to an interactive one that is running. */
export function Prompt({ path, running }: { path: string; running: boolean }) {
  const [text, setText] = useState("");
  const [tty, setTty] = useState(false);
  const [history, setHistory] = useState<string[]>([]);
  const action = useAction();
  const answering = running && tty;
  const send = (verb: string, body: RunRequest | ContinueRequest) => {
    setText("");
    action.run(() =>
      change("sessions", "POST", `${path}/${verb}`, { ...body, timeoutMs }).catch((error: unknown) => {
        setText((since) => since || text);
        throw error;
      }),
    );
  };
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (answering) {
      send("continue", { input: `${text}\n` });
    } else if (text.trim()) {
      setHistory([...history.filter((command) => command !== text), text]);
      send("run", { command: text, tty });
    }
  };
  const recall = (event: KeyboardEvent) => {
    if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
    event.preventDefault();
    const at = history.includes(text) ? history.indexOf(text) : history.length;
    setText(history[event.key === "ArrowUp" ? Math.max(at - 1, 0) : at + 1] ?? "");
  };
  return (
    <>
      <Stack component="form" direction="row" onSubmit={submit} sx={{ alignItems: "center", flexWrap: { xs: "wrap", sm: "nowrap" }, gap: 2 }}>
        <Field code autoFocus label={answering ? "Input" : "Command"} value={text} onChange={setText} onKeyDown={recall} />
        <span title="Gives the command a terminal, so that you can answer its questions. A cd or export in it does not last.">
          <Toggle label="Interactive" value={tty} onChange={setTty} />
        </span>
        <Button type="submit" variant="outlined">
          {answering ? "Send" : "Run"}
        </Button>
      </Stack>
      <Problem onClose={action.dismiss}>{action.error}</Problem>
    </>
  );
}
