import { ListItemText, MenuItem, Select, Typography } from "@mui/material";
import { useState } from "react";
import type { Access, Level } from "../../api/types.gen";
import { FormDialog } from "../../components/FormDialog";
import { capitalized } from "../../format";

const gist: Record<Access, string> = {
  off: "hidden",
  read: "look only",
  operate: "start and stop",
  shell: "run commands",
  full: "everything",
};

interface Props {
  host: string;
  levels: Level[];
  value: Access;
  onChange: (access: Access) => void;
}

export function AccessSelect({ host, levels, value, onChange }: Props) {
  const [asking, setAsking] = useState(false);
  const choose = (access: Access) => (access === "full" ? setAsking(true) : onChange(access));
  return (
    <>
      <Select
        size="small"
        value={value}
        inputProps={{ "aria-label": `Access to ${host}` }}
        onChange={(event) => choose(event.target.value as Access)}
        sx={{ width: 205 }}
        renderValue={(access) => (
          <>
            <Typography component="span" color={access === "full" ? "warning" : undefined} sx={{ fontWeight: 600, mr: 0.5 }}>
              {capitalized(access)}
            </Typography>{" "}
            <Typography component="span" variant="body2" color="textSecondary">
              {gist[access]}
            </Typography>
          </>
        )}
      >
        {levels.map(({ access, adds }, rank) => (
          <MenuItem key={access} value={access} sx={{ maxWidth: 380, whiteSpace: "normal" }}>
            <ListItemText
              primary={capitalized(access)}
              secondary={rank > 1 ? `Also ${adds.replace("shellIn", "the shell patterns")}` : capitalized(adds)}
              slotProps={{ primary: { fontWeight: 600 } }}
            />
          </MenuItem>
        ))}
      </Select>
      {asking && (
        <FormDialog
          danger
          title={`Give full access to ${host}?`}
          submit="Give full access"
          onSubmit={() => onChange("full")}
          onClose={() => setAsking(false)}
        >
          Assistants will be able to start any container, and run commands in any that is not protected. That amounts to root on this host.
        </FormDialog>
      )}
    </>
  );
}
