import { createRoot } from "react-dom/client";
import { Themed } from "./theme/Themed";

const root = document.getElementById("root");
if (root) createRoot(root).render(<Themed>MCP Ops</Themed>);
