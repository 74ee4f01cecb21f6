package extension

import "github.com/labstack/echo/v4"

func (s *Site) listProjects(c echo.Context) (list ProjectList, err error) {
	_, h, err := s.findHost(param(c, "host"))
	if err != nil {
		return list, err
	}
	var found []struct {
		Project
		Names []string `json:"names"`
	}
	err = s.console.Projects(c.Request().Context(), h.Name, &found)
	for _, p := range found {
		if len(p.Names) > 0 {
			p.Container = p.Names[0]
			list.Projects = append(list.Projects, p.Project)
		}
	}
	return list, err
}

func (s *Site) listPools(c echo.Context) (list PoolList, err error) {
	_, h, err := s.findHost(param(c, "host"))
	if err != nil {
		return list, err
	}
	var status struct {
		Verdict string `json:"verdict"`
		Masters []struct {
			PHP   string `json:"php"`
			Pools []Pool `json:"pools"`
		} `json:"masters"`
	}
	err = s.console.Pools(c.Request().Context(), h.Name, param(c, "container"), &status)
	list.Verdict = status.Verdict
	for _, master := range status.Masters {
		for _, pool := range master.Pools {
			pool.PHP = master.PHP
			list.Pools = append(list.Pools, pool)
		}
	}
	return list, err
}

func (s *Site) reload(c echo.Context) (Notice, error) {
	_, h, err := s.findHost(param(c, "host"))
	if err != nil {
		return Notice{}, err
	}
	text, err := s.console.Reload(c.Request().Context(), h.Name, param(c, "container"))
	return Notice{text}, err
}
