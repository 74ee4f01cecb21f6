import { styled } from "@mui/material";

export const Tag = styled("span")(({ theme }) => ({
  padding: "0 6px",
  borderRadius: 4,
  fontSize: 11.5,
  lineHeight: "18px",
  whiteSpace: "nowrap",
  color: theme.palette.text.secondary,
  background: theme.palette.action.selected,
}));
