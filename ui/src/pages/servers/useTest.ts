import { useEffect, useRef, useState } from "react";
import { refresh, stream } from "../../api/client";
import type { ServerReport, TestStep } from "../../api/types.gen";
import { useAction } from "../../api/useAction";

/** Tests a server, and gives the step that it is at. Leaving the page cancels the test. */
export function useTest(path: string) {
  const action = useAction();
  const [progress, setProgress] = useState("");
  const [report, setReport] = useState<ServerReport>();
  const running = useRef<AbortController>();
  useEffect(() => () => running.current?.abort(), []);
  const start = () => {
    setProgress("connecting");
    setReport(undefined);
    action.run(async () => {
      running.current = new AbortController();
      for await (const step of stream<TestStep>("POST", `${path}/test`, running.current.signal)) {
        if (step.progress) setProgress(step.progress);
        if (step.report) setReport(step.report);
      }
      await refresh("servers");
    });
  };
  return { busy: action.busy, error: action.error, progress, report, start };
}
