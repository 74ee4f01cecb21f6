import { alpha, createTheme, type Theme } from "@mui/material";

const light = {
  primary: { main: "#1d63ed" },
  success: { main: "#1e7f5f" },
  warning: { main: "#a85a00" },
  error: { main: "#d02435" },
  background: { default: "#f9f9fb", paper: "#ffffff" },
  text: { primary: "#17191e", secondary: "#59627a" },
  divider: "#e1e2e8",
};

const dark = {
  primary: { main: "#6ba4ff" },
  success: { main: "#52c29a" },
  warning: { main: "#f2b054" },
  error: { main: "#ff808b" },
  background: { default: "#11171c", paper: "#182128" },
  text: { primary: "#f1f4f6", secondary: "#9badbb" },
  divider: "#2b3943",
};

/** A theme in the manner of Docker Desktop's, whose own exists only inside Desktop. */
export function browserTheme(mode: "light" | "dark"): Theme {
  const colors = mode === "dark" ? dark : light;
  return createTheme({
    palette: { mode, ...colors },
    shape: { borderRadius: 6 },
    typography: {
      fontFamily: 'Roboto, system-ui, -apple-system, "Segoe UI", sans-serif',
      h3: { fontSize: 20, fontWeight: 600 },
      h4: { fontSize: 16, fontWeight: 600 },
      body1: { fontSize: 14 },
      body2: { fontSize: 13 },
      button: { fontSize: 14, textTransform: "none" },
    },
    components: {
      MuiButtonBase: {
        defaultProps: { disableRipple: true },
        styleOverrides: { root: { "&.Mui-focusVisible": { outline: `2px solid ${colors.primary.main}`, outlineOffset: -2 } } },
      },
      MuiButton: {
        defaultProps: { disableElevation: true, variant: "contained" },
        styleOverrides: { root: { whiteSpace: "nowrap", "&.Mui-focusVisible": { outlineOffset: 2 } } },
      },
      MuiAlert: {
        styleOverrides: {
          root: ({ theme, ownerState: { severity = "success" } }) => ({ background: alpha(theme.palette[severity].main, 0.1) }),
        },
      },
      MuiPaper: { styleOverrides: { root: { backgroundImage: "none" } } },
      MuiLink: { defaultProps: { underline: "hover" } },
      MuiDialogTitle: { styleOverrides: { root: { fontSize: 18, fontWeight: 600 } } },
      MuiDialogActions: { styleOverrides: { root: { padding: "8px 24px 20px" } } },
      MuiTab: { styleOverrides: { root: { minWidth: 0 } } },
      MuiTableCell: { styleOverrides: { root: { borderColor: colors.divider }, head: { color: colors.text.secondary } } },
    },
  });
}
