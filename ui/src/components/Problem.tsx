import { Alert, type AlertProps } from "@mui/material";

/** An error message, or nothing if there is none. */
export function Problem({ children, ...props }: AlertProps) {
  if (!children) return null;
  return (
    <Alert severity="error" sx={{ width: "100%", whiteSpace: "pre-wrap", overflowWrap: "anywhere" }} {...props}>
      {children}
    </Alert>
  );
}
