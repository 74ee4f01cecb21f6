import { styled } from "@mui/material";

export const monospace = 'ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace';

export const Code = styled("code")({ fontFamily: monospace, fontSize: 12.5, overflowWrap: "anywhere" });
