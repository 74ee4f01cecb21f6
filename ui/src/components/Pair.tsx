import { styled } from "@mui/material";

/** Form fields side by side. */
export const Pair = styled("div")(({ theme }) => ({ display: "flex", gap: theme.spacing(2) }));
