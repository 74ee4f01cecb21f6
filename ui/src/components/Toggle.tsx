import { FormControlLabel, Switch, Typography } from "@mui/material";

interface Props {
  label: string;
  hint?: string;
  value: boolean;
  disabled?: boolean;
  onChange: (value: boolean) => void;
}

export function Toggle({ label, hint, value, disabled, onChange }: Props) {
  return (
    <FormControlLabel
      disabled={disabled}
      sx={{ m: 0, gap: 1 }}
      control={
        <Switch
          size="small"
          checked={value}
          onChange={(_, on) => onChange(on)}
          slotProps={{ input: { role: "switch", "aria-label": label } }}
        />
      }
      label={
        <>
          {label}
          <Typography component="span" variant="body2" color="textSecondary" sx={{ display: "block" }}>
            {hint}
          </Typography>
        </>
      }
    />
  );
}
