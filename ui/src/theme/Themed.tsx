import { DockerMuiV6ThemeProvider } from "@docker/docker-mui-theme";
import createCache from "@emotion/cache";
import { CacheProvider } from "@emotion/react";
import { CssBaseline, GlobalStyles, ThemeProvider, useMediaQuery } from "@mui/material";
import { useMemo, type PropsWithChildren } from "react";
import { browserTheme } from "./browserTheme";

// The content security policy admits only styles that carry this response's nonce.
const cache = createCache({ key: "css", nonce: document.querySelector<HTMLElement>("meta[property=csp-nonce]")?.nonce });

function BrowserThemeProvider({ children }: PropsWithChildren) {
  const dark = useMediaQuery("(prefers-color-scheme: dark)", { noSsr: true });
  const theme = useMemo(() => browserTheme(dark ? "dark" : "light"), [dark]);
  return <ThemeProvider theme={theme}>{children}</ThemeProvider>;
}

// Docker's provider throws unless Desktop has put its themes on the window.
const Provider = "__ddMuiV6Themes" in window ? DockerMuiV6ThemeProvider : BrowserThemeProvider;

const stillness = { "@media (prefers-reduced-motion: reduce)": { "*, ::before, ::after": { animation: "none !important", transition: "none !important" } } };

export function Themed({ children }: PropsWithChildren) {
  return (
    <CacheProvider value={cache}>
      <Provider>
        <CssBaseline enableColorScheme />
        <GlobalStyles styles={stillness} />
        {children}
      </Provider>
    </CacheProvider>
  );
}
