import { listProjects } from '../client/projects.ts';
import { loadConfig } from '../config/load-config.ts';
import { HarnessError } from '../errors.ts';
import { type Project, projectAt } from '../storage/project.ts';
import { chooseProject, type ListOptions } from '../tui/project-list.tsx';
import { loadTheme } from '../tui/theme.ts';

/** Shows a project until the user leaves it. It calls `back` first if they want the list again. */
type Open = (project: Project, back?: () => void) => Promise<void>;

/** Goes between the list and the projects that are opened from it. With nothing to open, it starts one `here`. */
export async function browseProjects(here: Project, themeName: string | undefined, open: Open): Promise<void> {
  let projects = await listProjects();
  if (projects.every((project) => !project.status && project.isGone)) return open(here);
  const theme = loadTheme(themeName ?? loadConfig(here).theme, here.root);
  let last: ListOptions['last'] = null;
  do {
    const path: string | null = await chooseProject({ projects, theme, here: here.root, last });
    if (path === null) return;
    last = null;
    try {
      await open(projectAt(path), () => (last = { path, fault: null }));
    } catch (error) {
      if (!(error instanceof HarnessError)) throw error;
      last = { path, fault: error.message.replaceAll(`${path}/`, '') };
    }
    projects = await listProjects();
  } while (last);
}
