// The system's theme, until the user picks the other one.
import { Store } from "./store";

const ITEM = "nixie-theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (systemIsDark.matches ? "dark" : "light");

export const theme = new Store("");

function apply(): void {
  const chosen = localStorage.getItem(ITEM) ?? systemTheme();
  document.documentElement.style.colorScheme = chosen;
  theme.set(chosen);
}

export function toggleTheme(): void {
  if (theme.value === systemTheme()) localStorage.setItem(ITEM, theme.value === "dark" ? "light" : "dark");
  else localStorage.removeItem(ITEM);
  apply();
}

systemIsDark.addEventListener("change", apply);
apply();
