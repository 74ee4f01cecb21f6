import { styled } from "@mui/material";
import type { ReactNode } from "react";

// One styled element for the whole, since a list has many of these.
const Lines = styled("div")(({ theme: { palette, typography } }) => ({
  flex: "1 1 200px",
  minWidth: 0,
  overflowWrap: "anywhere",
  "& > :first-of-type": { ...typography.body1, display: "flex", alignItems: "center", flexWrap: "wrap", columnGap: 8 },
  "& > :first-of-type > b": { fontWeight: 600 },
  "& > :last-of-type": { ...typography.body2, color: palette.text.secondary },
}));

interface Props {
  title: ReactNode;
  tags?: ReactNode;
  children?: ReactNode;
}

/** What a row is about: a name and its tags, over a quieter line. */
export function Summary({ title, tags, children }: Props) {
  return (
    <Lines>
      <div>
        <b>{title}</b>
        {tags}
      </div>
      <div>{children}</div>
    </Lines>
  );
}
