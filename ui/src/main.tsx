import { createRoot } from "react-dom/client";
import { stayConnected } from "./api/connection";
import { App } from "./App";
import { Themed } from "./theme/Themed";

void stayConnected();

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <Themed>
      <App />
    </Themed>,
  );
}
