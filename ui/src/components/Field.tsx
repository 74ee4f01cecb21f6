import { TextField, type TextFieldProps } from "@mui/material";
import { monospace } from "./Code";

type Props = Omit<TextFieldProps, "onChange" | "variant"> & { onChange: (value: string) => void; code?: boolean };

/** A text field, or with children a menu of option elements. */
export function Field({ onChange, code, ...props }: Props) {
  return (
    <TextField
      fullWidth
      size="small"
      autoComplete="off"
      select={props.children !== undefined}
      onChange={(event) => onChange(event.target.value)}
      slotProps={{
        select: { native: true },
        inputLabel: { shrink: true },
        htmlInput: {
          spellCheck: false,
          step: props.type === "number" ? "any" : undefined,
          sx: code ? { fontFamily: monospace, fontSize: 13 } : undefined,
        },
      }}
      {...props}
    />
  );
}
