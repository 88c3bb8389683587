import { createContext } from "preact";
import { useContext } from "preact/hooks";

export const ProjectContext = createContext("");

/** The id of the project that this part of the page is about. */
export function useProject(): string {
  return useContext(ProjectContext);
}

export function pagePath(project: string, ...parts: string[]): string {
  return `/p/${[project, ...parts].map(encodeURIComponent).join("/")}`;
}
