import { Box, Stack, Typography } from "@mui/material";
import { useId, type PropsWithChildren, type ReactNode } from "react";

interface Props {
  title: string;
  hint?: ReactNode;
  actions?: ReactNode;
}

export function Section({ title, hint, actions, children }: PropsWithChildren<Props>) {
  const id = useId();
  return (
    <Stack component="section" aria-labelledby={id} sx={{ gap: 1.5, mb: 4 }}>
      <Stack direction="row" sx={{ alignItems: "center", flexWrap: "wrap", gap: 1 }}>
        <Box sx={{ flex: "1 1 240px", minWidth: 0 }}>
          <Typography id={id} component="h2" variant="h4">
            {title}
          </Typography>
          <Typography variant="body2" color="textSecondary" sx={{ mt: 0.25, overflowWrap: "anywhere" }}>
            {hint}
          </Typography>
        </Box>
        {actions}
      </Stack>
      {children}
    </Stack>
  );
}
