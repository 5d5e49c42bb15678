* COSMIC's common blocks, for cosmic.cpp.

* Sets the flags from the text of a namelist. `status` is 0 if it can.
      subroutine kickdrift_set_flags(text, status)
      implicit none
      include 'const_bse.h'
      character(*) text
      integer status
      real*8 kept(6)
      common /kickdrift_kept/ kept
      namelist /cosmic/ pts1, pts2, pts3, zsun, windflag, eddlimflag,
     & neta, bwind, hewind, beta, xi, acc2, lbv_flag, alpha1, lambdaf,
     & ce2stageflag, ceflag, cekickflag, cemergeflag, cehestarflag,
     & qcflag, qcrit_array, kickflag, sigma, bhflag, bhsigmafrac,
     & sigmadiv, ecsn, ecsn_mlow, aic, ussn, polar_kick_angle, mm_mu_ns,
     & mm_mu_bh, remnantflag, fryer_mass_limit, mxns, fryer_fmix,
     & fryer_mcrit_nsbh, rembar_massloss, wd_mass_lim, pisn,
     & ppi_co_shift, ppi_extra_ml, bhspinflag, bhspinmag, grflag,
     & eddfac, gamma, don_lim, acc_lim, smt_periastron_check, smt_q,
     & tflag, st_tide, fprimc_array, ifflag, wdflag, epsnov, bdecayfac,
     & bconst, ck, rejuv_fac, rejuvflag, bhms_coll_flag, htpmb, st_cr,
     & rtmsflag
      read(text, nml=cosmic, iostat=status)
      kept = [pts1, pts2, pts3, sigma, xi, beta]
      using_sse = 1
      using_metisse = 0
* With this, a call neither works out the metallicity's coefficients
* nor writes to the flags.
      using_cmc = 1
      natal_kick_array = -100
      call instar
* Its warnings would make a file fort.99.
      open(99, file='/dev/null')
      end

* Undoes all that an earlier call has left. Steps are `pace` times the
* flags', and those of the main sequence `haste` times that again.
      subroutine kickdrift_reset(pace, haste, seed)
      implicit none
      include 'const_bse.h'
      real*8 pace, haste, kept(6), fallback
      integer seed
      common /kickdrift_kept/ kept
      common /fall/ fallback
      pts1 = pace*max(kept(1), min(haste*kept(1), 0.02d0))
      pts2 = pace*kept(2)
      pts3 = pace*kept(3)
      sigma = kept(4)
      xi = kept(5)
      beta = kept(6)
      idum1 = -seed
      fallback = 0
      mc_he = 0
      mc_co = 0
      Mbh_initial = 0
      end

* What the kick of star k depends on, besides its masses.
      subroutine kickdrift_get_collapse(k, core, share, speed)
      implicit none
      include 'const_bse.h'
      integer k
      real*8 core, share, speed, fallback
      common /fall/ fallback
      core = mc_co(k)
      share = fallback
      speed = sigma
      end

      subroutine kickdrift_set_collapse(helium, carbon, speed)
      implicit none
      include 'const_bse.h'
      real*8 helium, carbon, speed
      mc_he(1) = helium - carbon
      mc_co(1) = carbon
      sigma = speed
      end
