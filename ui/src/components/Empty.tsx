import { Typography } from "@mui/material";
import type { PropsWithChildren, ReactNode } from "react";
import { Card } from "./Card";

export function Empty({ title, action, children }: PropsWithChildren<{ title: string; action?: ReactNode }>) {
  return (
    <Card sx={{ px: 3, py: 5, display: "grid", justifyItems: "center", gap: 0.5, textAlign: "center" }}>
      <Typography sx={{ fontWeight: 600 }}>{title}</Typography>
      <Typography variant="body2" color="textSecondary" sx={{ maxWidth: 560, textWrap: "balance", mb: action ? 1.5 : 0 }}>
        {children}
      </Typography>
      {action}
    </Card>
  );
}
