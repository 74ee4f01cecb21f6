import { Paper, type PaperProps } from "@mui/material";

export function Card(props: PaperProps) {
  return <Paper variant="outlined" {...props} />;
}
