import { Alert, type AlertProps } from "@mui/material";
import { Message } from "./Message";

/** An error message, or nothing if there is none. */
export function Problem({ children, ...props }: AlertProps & { children?: string | false }) {
  if (!children) return null;
  return (
    <Alert severity="error" sx={{ width: "100%", whiteSpace: "pre-wrap", overflowWrap: "anywhere" }} {...props}>
      <Message>{children}</Message>
    </Alert>
  );
}
