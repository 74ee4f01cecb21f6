import { styled } from "@mui/material";
import type { PropsWithChildren } from "react";
import { Card } from "./Card";

/** A bordered list of Row elements. */
export function Rows({ label, children }: PropsWithChildren<{ label: string }>) {
  return (
    <Card component="ul" aria-label={label} sx={{ m: 0, p: 0, listStyle: "none" }}>
      {children}
    </Card>
  );
}

export const Row = styled("li")(({ theme }) => ({
  display: "flex",
  flexWrap: "wrap",
  alignItems: "center",
  gap: theme.spacing(1, 2),
  padding: theme.spacing(1.5, 2),
  "&:not(:first-of-type)": { borderTop: `1px solid ${theme.palette.divider}` },
}));
