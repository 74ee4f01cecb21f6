import { Button, Stack } from "@mui/material";
import { useState, type FormEvent, type KeyboardEvent } from "react";
import { change } from "../../api/client";
import type { ContinueRequest, RunRequest } from "../../api/types.gen";
import { useAction } from "../../api/useAction";
import { Field } from "../../components/Field";
import { Problem } from "../../components/Problem";

// The transcript carries the output, so the request need not wait for a long command.
const timeoutMs = 300;

/** Runs a command in one's own session, or gives a line of input to the one that is running. */
export function Prompt({ path, running }: { path: string; running: boolean }) {
  const [text, setText] = useState("");
  const [history, setHistory] = useState<string[]>([]);
  const action = useAction();
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (!running && !text.trim()) return;
    if (!running) setHistory([...history.filter((command) => command !== text), text]);
    const body: RunRequest | ContinueRequest = running ? { input: `${text}\n`, timeoutMs } : { command: text, tty: true, timeoutMs };
    setText("");
    action.run(() => change("sessions", "POST", `${path}/${running ? "continue" : "run"}`, body));
  };
  const recall = (event: KeyboardEvent) => {
    if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
    event.preventDefault();
    const at = history.includes(text) ? history.indexOf(text) : history.length;
    setText(history[event.key === "ArrowUp" ? Math.max(at - 1, 0) : at + 1] ?? "");
  };
  return (
    <>
      <Stack component="form" direction="row" onSubmit={submit} sx={{ gap: 1 }}>
        <Field
          code
          autoFocus
          label={running ? "Input for the running command" : "Command"}
          value={text}
          onChange={setText}
          onKeyDown={recall}
        />
        <Button type="submit" variant="outlined">
          {running ? "Send" : "Run"}
        </Button>
      </Stack>
      <Problem onClose={action.dismiss}>{action.error}</Problem>
    </>
  );
}
