import { ListItemText, Menu, MenuItem, styled } from "@mui/material";
import { useId, useState, type KeyboardEvent } from "react";
import type { Access, Level } from "../../api/types.gen";
import { FormDialog } from "../../components/FormDialog";
import { capitalized } from "../../format";

const gist: Record<Access, string> = {
  off: "hidden",
  read: "look only",
  operate: "start, stop, remove",
  shell: "run commands",
  full: "everything",
};

const inPageWords = (adds: string) => adds.replace("shellIn", "the shell patterns").replace("the same", "shells, exec and files");

// A MUI Select costs several times as much to render, and there is one for each host.
const Opener = styled("button")(({ theme: { palette, shape, typography } }) => ({
  ...typography.body2,
  display: "flex",
  alignItems: "baseline",
  gap: 6,
  width: 212,
  lineHeight: "36px",
  padding: "0 10px 0 12px",
  whiteSpace: "nowrap",
  cursor: "pointer",
  color: palette.text.secondary,
  background: "none",
  border: `1px solid ${palette.action.disabled}`,
  borderRadius: shape.borderRadius,
  "&:hover": { borderColor: palette.text.primary },
  "&:focus-visible": { outline: `2px solid ${palette.primary.main}`, outlineOffset: -1 },
  "&::after": { content: '""', margin: "16px 0 auto auto", border: "5px solid transparent", borderTopColor: "currentColor" },
  "& b": { fontSize: 14, fontWeight: 600, color: palette.text.primary },
  "& b.full": { color: palette.warning.main },
}));

interface Props {
  host: string;
  levels: Level[];
  value: Access;
  onChange: (access: Access) => void;
}

/** Choosing the present level counts as a change too, since that renews a grant that has lapsed. */
export function AccessSelect({ host, levels, value, onChange }: Props) {
  const id = useId();
  const [anchor, setAnchor] = useState<HTMLElement>();
  const [asking, setAsking] = useState(false);
  const label = `Access to ${host}`;
  const choose = (access: Access) => {
    setAnchor(undefined);
    if (access === "full") setAsking(true);
    else onChange(access);
  };
  const openByArrow = (event: KeyboardEvent<HTMLElement>) => {
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    setAnchor(event.currentTarget);
  };
  return (
    <>
      <Opener
        role="combobox"
        aria-label={label}
        aria-expanded={Boolean(anchor)}
        aria-controls={anchor && id}
        onClick={(event) => setAnchor(event.currentTarget)}
        onKeyDown={openByArrow}
      >
        <b className={value}>{capitalized(value)}</b> {gist[value]}
      </Opener>
      {anchor && (
        <Menu
          open
          anchorEl={anchor}
          onClose={() => setAnchor(undefined)}
          slotProps={{ list: { id, role: "listbox", "aria-label": label } }}
        >
          {levels.map(({ access, adds }, rank) => (
            <MenuItem
              key={access}
              role="option"
              selected={access === value}
              aria-selected={access === value}
              onClick={() => choose(access)}
              sx={{ maxWidth: 380, whiteSpace: "normal" }}
            >
              <ListItemText
                primary={capitalized(access)}
                secondary={rank > 1 ? `Also ${inPageWords(adds)}` : capitalized(adds)}
                slotProps={{ primary: { fontWeight: 600 } }}
              />
            </MenuItem>
          ))}
        </Menu>
      )}
      {asking && (
        <FormDialog
          danger
          title={`Give full access to ${host}?`}
          submit="Give full access"
          onSubmit={() => onChange("full")}
          onClose={() => setAsking(false)}
        >
          Assistants will be able to run commands in any container that is not protected, pull images, run and update containers, deploy
          Compose projects, and prune. That amounts to root on this host.
        </FormDialog>
      )}
    </>
  );
}
