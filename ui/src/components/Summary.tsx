import { Box, Stack, Typography } from "@mui/material";
import type { ReactNode } from "react";

interface Props {
  title: ReactNode;
  tags?: ReactNode;
  children?: ReactNode;
}

/** What a row is about: a name and its tags, over a quieter line. */
export function Summary({ title, tags, children }: Props) {
  return (
    <Box sx={{ flex: "1 1 200px", minWidth: 0, overflowWrap: "anywhere" }}>
      <Stack direction="row" sx={{ alignItems: "center", flexWrap: "wrap", columnGap: 1 }}>
        <Typography sx={{ fontWeight: 600 }}>{title}</Typography>
        {tags}
      </Stack>
      <Typography component="div" variant="body2" color="textSecondary">
        {children}
      </Typography>
    </Box>
  );
}
