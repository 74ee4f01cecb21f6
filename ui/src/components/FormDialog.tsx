import { Box, Button, Dialog, DialogActions, DialogContent, DialogTitle, Stack } from "@mui/material";
import { useState, type FormEvent, type PropsWithChildren, type ReactNode } from "react";
import { useAction } from "../api/useAction";
import { Problem } from "./Problem";

interface Props {
  title: string;
  submit: string;
  danger?: boolean;
  secondary?: ReactNode;
  onSubmit: () => unknown;
  onClose: () => void;
}

/** A form or a question. It closes once onSubmit succeeds, and otherwise keeps what was typed until Cancel. */
export function FormDialog({ title, submit, danger, secondary, onSubmit, onClose, children }: PropsWithChildren<Props>) {
  const action = useAction();
  const [edited, setEdited] = useState(false);
  const send = (event: FormEvent) => {
    event.preventDefault();
    action.run(() => Promise.resolve().then(onSubmit).then(onClose));
  };
  return (
    <Dialog
      open
      fullWidth
      maxWidth={danger ? "xs" : "sm"}
      onClose={(_, reason) => {
        if (danger || (reason === "escapeKeyDown" && !edited)) onClose();
      }}
    >
      <Stack component="form" onSubmit={send} onChange={() => setEdited(true)} sx={{ minHeight: 0 }}>
        <DialogTitle sx={{ pb: 1, overflowWrap: "anywhere" }}>{title}</DialogTitle>
        <DialogContent>
          <Stack sx={{ gap: 2.5, pt: 1.5 }}>{children}</Stack>
        </DialogContent>
        <Box sx={{ px: 3, pb: 1 }}>
          <Problem>{action.error}</Problem>
        </Box>
        <DialogActions>
          <Box sx={{ flex: 1 }}>{secondary}</Box>
          <Button variant="outlined" autoFocus={danger} onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" variant="contained" color={danger ? "error" : "primary"} loading={action.busy}>
            {submit}
          </Button>
        </DialogActions>
      </Stack>
    </Dialog>
  );
}
